// The types of a module's functions as a context has them, and as methods of a tensor. They are the
// declared ones, with the context's default float, F, wherever that has a say.
import { relative } from 'node:path';
import { lookUp } from './declarations.mjs';
import { GENERATED } from './output.mjs';

/** The outermost references to named types under a node. */
function referencesIn(node) {
  if (!node || typeof node !== 'object') return [];
  return node.type === 'TSTypeReference' ? [node] : Object.values(node).flatMap(referencesIn);
}

class TypeWriter {
  imports = new Map([
    ['DType', 'js/base/dtypes.ts'],
    ['DefaultFloat', 'js/base/dtypes.ts'],
    ['Tensor', 'js/tensor/tensor.ts'],
  ]);

  /** The source of a type, as the generated file must spell it. */
  text(node, scope) {
    let text = '';
    let at = node.start;
    for (const reference of referencesIn(node).sort((a, b) => a.start - b.start)) {
      text += scope.file.text.slice(at, reference.start) + this.reference(reference, scope);
      at = reference.end;
    }
    return text + scope.file.text.slice(at, node.end);
  }

  reference({ typeName: { name }, typeArguments }, scope) {
    if (name === 'DefaultFloat') return scope.float;
    // Else the type that the caller expects would stand in for an argument that was left out.
    if (scope.defaulted?.includes(name)) return `NoInfer<${name}>`;
    const given = typeArguments?.params.map((it) => this.text(it, scope)) ?? [];
    const found = lookUp(scope.file, name);
    if (found && !found.isExported) {
      return `(${this.text(found.node.typeAnnotation, { ...scope, file: found.file })})`;
    }
    if (found) this.imports.set(name, found.file.path);
    const takesFloat = found?.node.typeParameters?.params.at(-1).name.name === 'F';
    if (takesFloat) given.push(scope.float);
    const text = given.length ? `${name}<${given.join(', ')}>` : name;
    // An editor then shows Tensor<'float32'>, and not the aliases that led to it.
    const isTensor = found?.node.typeAnnotation?.typeName?.name === 'Tensor';
    return takesFloat && isTensor ? `Tensor<${text}['dtype']>` : text;
  }

  parameter(node, scope, isThis) {
    const target = node.left ?? node;
    const type = target.typeAnnotation
      ? this.text(target.typeAnnotation.typeAnnotation, scope)
      : typeof (node.right.argument ?? node.right).value;
    if (isThis) return `this: ${type}`;
    if (node.argument) return `...${node.argument.name}: ${type}`;
    return `${target.name}${node.optional || node.right ? '?' : ''}: ${type}`;
  }

  /** A tensor does not know its context's default float. */
  member({ name, doc, file, nodes, isPromised }, isMethod) {
    const scope = { file, float: isMethod ? 'DefaultFloat' : 'F' };
    const overloads = nodes.map(({ typeParameters, params, returnType }) => {
      const generics = typeParameters ? this.text(typeParameters, scope) : '';
      const list = params.map((it, i) => this.parameter(it, scope, isMethod && !i));
      const defaulted = typeParameters?.params.filter((it) => it.default).map((it) => it.name.name);
      const result = this.text(returnType.typeAnnotation, { ...scope, defaulted });
      return `${doc}${name}${generics}(${list.join(', ')}): ${isPromised ? `Promise<${result}>` : result};\n`;
    });
    return overloads.join('');
  }
}

/** A file that declares the interface `name` of the functions, and adds the methods to `Tensor`. */
export function typesText(name, functions, methods) {
  const writer = new TypeWriter();
  const membersOf = (group) =>
    functions
      .filter((it) => it.group === group)
      .map((it) => writer.member(it, false))
      .join('');
  const groups = [...new Set(functions.map(({ group }) => group))].filter(Boolean);
  const members =
    membersOf(undefined) + groups.map((it) => `readonly ${it}: {\n${membersOf(it)}};\n`).join('');
  const asMethods = methods.map((it) => writer.member(it, true)).join('');
  const imports = Array.from(writer.imports, ([type, path]) => {
    return `import type { ${type} } from '${relative(GENERATED, path).replace(/ts$/, 'js')}';\n`;
  });
  return `${imports.join('')}
export interface ${name}<${/\bF\b/.test(members) ? 'F' : '_F'} extends DefaultFloat> {\n${members}}

// Apart from Tensor<D>, so that the compiler need not compare them again for each D.
interface Methods {\n${asMethods}}

declare module '../tensor/tensor.js' {
interface Tensor<out D extends DType> extends Methods {}
}
`.replace(/import type { Tensor } .*\n/, (line) =>
    /\bTensor\b/.test(members) ? line : "import '../tensor/tensor.js';\n",
  );
}
