// The parameters of a function as its TypeScript types declare them, in the form of the table that
// js/context/arguments.ts checks each call against.
import { lookUp } from './declarations.mjs';

/** Types that are checked as a whole, under these names. */
const KINDS = {
  TSNumberKeyword: 'number',
  TSBigIntKeyword: 'bigint',
  TSBooleanKeyword: 'boolean',
  TSStringKeyword: 'string',
  TSArrayType: 'list',
  TSTupleType: 'list',
  TSFunctionType: 'function',
  TSObjectKeyword: 'object',
  TSUnknownKeyword: 'any',
  TSNullKeyword: 'null',
  TSUndefinedKeyword: 'null',
  Date: 'number',
  TensorLike: 'value',
  Tensor: 'tensor',
  AnyTypedArray: 'list',
  DType: 'string',
  Attributes: 'object',
  Pixels: 'object',
  Record: 'object',
  GraphSource: 'any',
  AbortSignal: 'object',
  Structure: 'any',
};

/** The alternatives of a type: names of kinds, quoted choices, and objects of options. */
function alternatives(file, type, generics) {
  const all = (types) => types.flatMap((it) => alternatives(file, it, generics));
  const optionsOf = (members) => [
    Object.fromEntries(members.map((it) => [it.key.name, all([it.typeAnnotation.typeAnnotation])])),
  ];
  if (KINDS[type.type]) return [KINDS[type.type]];
  switch (type.type) {
    case 'TSUnionType':
      return all(type.types);
    case 'TSTypeOperator':
    case 'TSParenthesizedType':
      return all([type.typeAnnotation]);
    case 'TSLiteralType':
      return [`'${type.literal.value}'`];
    case 'TSTypeLiteral':
      return optionsOf(type.members);
    case 'TSInterfaceDeclaration':
      return optionsOf(type.body.body);
    case 'TSTypeReference': {
      const { name } = type.typeName;
      if (KINDS[name]) return [KINDS[name]];
      if (name === 'Readonly') return all(type.typeArguments.params);
      const generic = generics?.params.find((it) => it.name.name === name);
      if (generic) return generic.constraint ? all([generic.constraint]) : ['any'];
      const found = lookUp(file, name);
      return alternatives(
        found.file,
        found.node.typeAnnotation ?? found.node,
        found.node.typeParameters,
      );
    }
    default:
      throw new Error(`${file.path}: a parameter has a type that cannot be checked, ${type.type}`);
  }
}

/** A list of names is written as `a|b`. */
const compact = (_, value) =>
  Array.isArray(value) && value.every((it) => typeof it === 'string') ? value.join('|') : value;

/** The last overload is the widest. What the others lack is optional. */
export function parametersOf({ file, nodes }) {
  const node = nodes.at(-1);
  const entries = node.params.map((parameter, index) => {
    const isRest = parameter.type === 'RestElement';
    const target = parameter.left ?? parameter;
    let declared = target.typeAnnotation?.typeAnnotation;
    if (isRest)
      declared = (declared.elementType ? declared : node.typeParameters.params[0].constraint)
        .elementType;
    const fallback = parameter.right?.argument ?? parameter.right;
    const kinds = declared
      ? alternatives(file, declared, node.typeParameters)
      : [typeof fallback.value];
    const isOptional = nodes.some(
      ({ params }) => !params[index] || params[index].optional || params[index].right,
    );
    const key = isRest ? `...${parameter.argument.name}` : target.name + (isOptional ? '?' : '');
    return [key, [...new Set(kinds)].filter((kind) => !(isOptional && kind === 'null'))];
  });
  return JSON.parse(JSON.stringify(Object.fromEntries(entries), compact));
}
