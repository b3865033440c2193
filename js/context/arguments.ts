// Checks the arguments of a public call against the function's declared parameters, so that none is
// ignored or misread. scripts/generate/parameters.mjs writes the tables from the TypeScript types.
import { isArrowVector } from '../base/arrow.js';
import { shapeText } from '../base/dimensions.js';
import { invalid, mustBe, show, TensorletError } from '../base/errors.js';
import { classOf } from '../base/host.js';
import { isDate } from '../base/values.js';
import type { Runtime } from '../lifetimes/runtime.js';
import { Tensor } from '../tensor/tensor.js';
import type { FunctionEntry } from './module.js';

/** Alternatives: `number|list`, choices such as `'left'`, and objects of options. */
export type Declared = string | readonly (string | DeclaredOptions)[];
type DeclaredOptions = { readonly [name: string]: Declared };
/** By name, in order. An optional one ends in `?`, and a rest parameter starts with `...`. */
export type DeclaredParameters = Readonly<Record<string, Declared>>;

const enum Kind {
  Tensor = 1 << 0,
  Number = 1 << 1,
  BigInt = 1 << 2,
  Boolean = 1 << 3,
  String = 1 << 4,
  List = 1 << 5,
  Function = 1 << 6,
  Object = 1 << 7,
  Null = 1 << 8,
  Undefined = 1 << 9,
  Symbol = 1 << 10,
}

const VALUE = Kind.Tensor | Kind.Number | Kind.BigInt | Kind.Boolean | Kind.String | Kind.List;

/** What each name in a table accepts as it is, and how a message says so. */
const KINDS: Record<string, [accepted: number, wanted: string]> = {
  value: [VALUE, 'a tensor, a number or an array'],
  tensor: [Kind.Tensor, 'a tensor'],
  number: [Kind.Number, 'a number'],
  bigint: [Kind.BigInt, 'a bigint'],
  boolean: [Kind.Boolean, 'true or false'],
  string: [Kind.String, 'a string'],
  list: [Kind.List, 'an array'],
  function: [Kind.Function, 'a function'],
  object: [Kind.Object, 'an object'],
  null: [Kind.Null, 'null'],
  any: [~Kind.Undefined, 'given'],
};

interface Parameter {
  readonly name: string;
  readonly optional: boolean;
  /** The kinds that need no second look. */
  readonly accepted: number;
  /** Of each alternative: the name of its kind, or the choice in quotes. */
  readonly kinds: readonly string[];
  readonly options?: ReadonlyMap<string, Parameter>;
}

function kindOf(value: unknown): Kind {
  if (typeof value === 'object') {
    if (value instanceof Tensor) return Kind.Tensor;
    if (!value) return Kind.Null;
    return Array.isArray(value) || ArrayBuffer.isView(value) ? Kind.List : Kind.Object;
  }
  if (typeof value === 'number') return Kind.Number;
  if (value === undefined) return Kind.Undefined;
  if (typeof value === 'boolean') return Kind.Boolean;
  if (typeof value === 'string') return Kind.String;
  if (typeof value === 'bigint') return Kind.BigInt;
  return typeof value === 'function' ? Kind.Function : Kind.Symbol;
}

function parse(key: string, declared: Declared): Parameter {
  const alternatives = typeof declared === 'string' ? declared.split('|') : declared;
  const kinds = alternatives.filter((it) => typeof it === 'string');
  const members = alternatives.find((it) => typeof it === 'object');
  const optional = key.endsWith('?');
  return {
    name: key.replace(/[.?]/g, ''),
    optional,
    accepted: kinds.reduce(
      (all, kind) => all | (KINDS[kind]?.[0] ?? 0),
      optional ? Kind.Undefined : 0,
    ),
    kinds,
    options:
      members &&
      new Map(Object.entries(members).map(([name, type]) => [name, parse(`${name}?`, type)])),
  };
}

function settleOptions(known: ReadonlyMap<string, Parameter>, given: object): object {
  const settled: Record<string, unknown> = {};
  for (const name in given) {
    const option =
      known.get(name) ??
      invalid(`there is no option named ${show(name)}, only ${[...known.keys()].join(', ')}`);
    const value = given[name as keyof object];
    settled[name] = kindOf(value) & option.accepted ? value : settle(option, value);
  }
  return settled;
}

/** The one number that a tensor, a bigint or a date stands for, if it does. */
function numberIn(name: string, value: unknown): number | undefined {
  if (value instanceof Tensor) {
    value.rt.tracer?.checkConstant(name, value);
    return value.size === 1 ? numberIn(name, value.item()) : undefined;
  }
  if (typeof value === 'number' || isDate(value)) return Number(value);
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value))
    ? Number(value)
    : undefined;
}

/** An argument that is not of a kind that its parameter names: converts it, or refuses it. */
function settle(parameter: Parameter, value: unknown): unknown {
  const { name, accepted, kinds, options } = parameter;
  const kind = kindOf(value);
  if (kind === Kind.Null && parameter.optional) return undefined;
  if (kind === Kind.Undefined) invalid(`${name} is missing`);
  if (kind === Kind.String && kinds.includes(`'${value}'`)) return value;
  if (kind === Kind.Object) {
    // A value, or what will be refused with a better reason when it is converted.
    const isPlain = !(
      Symbol.toStringTag in (value as object) ||
      isDate(value) ||
      isArrowVector(value)
    );
    if (kinds.includes('value') && (!isPlain || 'stride' in (value as object))) return value;
    if (options && isPlain) return settleOptions(options, value as object);
  }
  if (accepted & Kind.Boolean && (value === 0 || value === 1)) return value === 1;
  const number = accepted & Kind.Number ? numberIn(name, value) : undefined;
  if (number !== undefined) return number;
  const wanted = kinds.map((it) => KINDS[it]?.[1] ?? it);
  if (options) wanted.push(`{ ${[...options.keys()].join(', ')} }`);
  return mustBe(name, wanted.join(' or '), value);
}

/** Whether they end in the item, the index and the array that `map` and `reduce` pass to a callback. */
function endsAsCallback(args: readonly unknown[]): boolean {
  const array = args.at(-1);
  const index = args.at(-2);
  return (
    args.length > 2 &&
    Array.isArray(array) &&
    typeof index === 'number' &&
    Object.is(array[index], args.at(-3))
  );
}

function describe(value: unknown): string {
  try {
    return value instanceof Tensor ? `${value.dtype} ${shapeText(value.staticShape)}` : show(value);
  } catch {
    // It is disposed, or a trace knows too little of it.
    return '?';
  }
}

/** The errors that name a public function already. */
const named = new WeakSet<object>();

/** Most calls have no more arguments than this. */
const QUICK_ARGUMENTS = 3;

/** A function as users call it. */
export class PublicFunction {
  readonly name: string;
  readonly body: (...args: unknown[]) => unknown;
  private readonly declared: DeclaredParameters;
  /** Read at the first call. */
  private parameters: Parameter[] | undefined;
  /** The kinds that each of the first few arguments may be as it is; none, until the first call. */
  private accepted = [0, 0, 0];
  private least = 0;
  private most = 0;

  constructor([path, body, parameters]: FunctionEntry) {
    this.name = path.slice(path.indexOf('.') + 1);
    this.body = body as PublicFunction['body'];
    this.declared = parameters;
  }

  /** `args` is only ever spread or indexed here, so that the engine need not allocate it. */
  call(rt: Runtime, ...args: unknown[]): unknown {
    const { body, accepted } = this;
    try {
      const needsNoCheck =
        args.length <= QUICK_ARGUMENTS &&
        kindOf(args[0]) & accepted[0] &&
        kindOf(args[1]) & accepted[1] &&
        kindOf(args[2]) & accepted[2];
      return needsNoCheck ? rt.enter(body, ...args) : rt.enter(body, ...this.checked(...args));
    } catch (error) {
      const explained = this.explain(error, ...args);
      if (classOf(body) === 'AsyncFunction') return Promise.reject(explained);
      throw explained;
    }
  }

  private read(): Parameter[] {
    const keys = Object.keys(this.declared);
    const parameters = keys.map((key) => parse(key, this.declared[key]));
    const hasRest = keys.at(-1)?.startsWith('...');
    this.least = parameters.findLastIndex(({ optional }) => !optional) + (hasRest ? 0 : 1);
    this.most = hasRest ? Number.POSITIVE_INFINITY : parameters.length;
    if (this.least <= QUICK_ARGUMENTS) {
      this.accepted = this.accepted.map((_, i) => parameters[i]?.accepted ?? Kind.Undefined);
    }
    this.parameters = parameters;
    return parameters;
  }

  /** Refuses bad arguments, and replaces null by undefined so that defaults apply. */
  private checked(...args: unknown[]): unknown[] {
    const parameters = this.parameters ?? this.read();
    const last = parameters.length - 1;
    // Where a callback's array cannot be meant, neither is its index, unless that is required.
    const mayEndInList =
      args.length <= this.most && parameters[Math.min(args.length - 1, last)]?.accepted & Kind.List;
    if (!mayEndInList && endsAsCallback(args)) {
      args.length = Math.min(Math.max(args.length - 2, this.least), this.most);
    }
    if (args.length < this.least || args.length > this.most) this.checkCount(args, parameters);
    for (let i = 0; i < args.length; i++) {
      const parameter = parameters[Math.min(i, last)];
      if (!(kindOf(args[i]) & parameter.accepted)) args[i] = settle(parameter, args[i]);
    }
    return args;
  }

  private checkCount(args: unknown[], parameters: Parameter[]): void {
    if (args.length < this.least) {
      args.length = this.least;
      return;
    }
    const extra = args.slice(this.most).find((arg) => arg != null);
    if (extra !== undefined) {
      const names = parameters.map(({ name }) => name).join(', ');
      invalid(`it takes (${names}), and has no use for ${show(extra)} after them`);
    }
    args.length = this.most;
  }

  /**
   * An error of ours, under this function's name. One that an op gave knows nothing of the
   * parameters, so it gets `args` too.
   */
  private explain(error: unknown, ...args: unknown[]): unknown {
    if (!(error instanceof TensorletError) || named.has(error)) return error;
    let { message } = error;
    if (/^[A-Z_]\w*( '.*')?: /.test(message) && this.name !== 'op') {
      const parameters = this.parameters as Parameter[];
      const shown = args.flatMap((arg, i) =>
        arg === undefined || !parameters[i] ? [] : `${parameters[i].name} = ${describe(arg)}`,
      );
      message += `, in ${this.name}(${shown.join(', ')})`;
    } else if (this.name !== 'op') {
      message = `${this.name}: ${message}`;
    }
    const explained = new TensorletError(error.code, message, { cause: error.cause });
    named.add(explained);
    return explained;
  }
}
