// The part of the standard library that values of a program pass through. A
// parameter is unknown where the library only looks at the value.
interface Object {
  constructor: Function; toString(): string; toLocaleString(): string; valueOf(): Object;
  hasOwnProperty(key: PropertyKey): boolean; isPrototypeOf(value: unknown): boolean; propertyIsEnumerable(key: PropertyKey): boolean;
}
interface ObjectConstructor {
  <T>(value: T): T;
  prototype: Object;
  assign<A>(target: A): A;
  assign<A, B>(target: A, b: B): A & B;
  assign<A, B, C>(target: A, b: B, c: C): A & B & C;
  assign<A, B, C, D>(target: A, b: B, c: C, d: D): A & B & C & D;
  assign(target: object, ...sources: any[]): any;
  create(prototype: null, properties?: unknown): any;
  create<T>(prototype: T, properties?: unknown): T;
  defineProperty<T>(target: T, key: PropertyKey, descriptor: PropertyDescriptor): T;
  defineProperties<T>(target: T, descriptors: { [key: string]: PropertyDescriptor }): T;
  getOwnPropertyDescriptor(value: unknown, key: PropertyKey): PropertyDescriptor | undefined;
  getOwnPropertyNames(value: unknown): string[]; getOwnPropertySymbols(value: unknown): symbol[];
  getPrototypeOf(value: unknown): any; setPrototypeOf<T>(value: T, prototype: unknown): T;
  freeze<T>(value: T): T; seal<T>(value: T): T; preventExtensions<T>(value: T): T;
  isFrozen(value: unknown): boolean; isSealed(value: unknown): boolean; isExtensible(value: unknown): boolean;
  is(a: unknown, b: unknown): boolean; hasOwn(value: unknown, key: PropertyKey): boolean;
  keys(value: unknown): string[];
  values<T>(value: T): T[string][];
  entries<T>(value: T): [string, T[string]][];
  fromEntries<T>(entries: Iterable<[PropertyKey, T]>): { [key: string]: T };
  groupBy<T>(items: Iterable<T>, key: (item: T, index: number) => unknown): { [key: string]: T[] };
}
declare var Object: ObjectConstructor;
interface PropertyDescriptor { configurable?: boolean; enumerable?: boolean; writable?: boolean; value?: any; get?(): any; set?(value: any): void }
interface Function { name: string; length: number; prototype: any; apply(self: any, args?: any): any; call(self: any, ...args: any[]): any; bind(self: any, ...args: any[]): any }
interface String extends Iterable<string> {
  length: number; [index: number]: string;
  at(index: number): string; charAt(index: number): string; charCodeAt(index: number): number; codePointAt(index: number): number;
  concat(...parts: string[]): string; repeat(count: number): string; normalize(form?: string): string;
  indexOf(part: string, from?: number): number; lastIndexOf(part: string, from?: number): number; search(pattern: unknown): number;
  includes(part: string, from?: number): boolean; startsWith(part: string, from?: number): boolean; endsWith(part: string, to?: number): boolean;
  localeCompare(other: string, ...options: unknown[]): number;
  match(pattern: unknown): RegExpMatchArray | null; matchAll(pattern: RegExp): IterableIterator<RegExpMatchArray>;
  replace(pattern: unknown, by: string | ((...match: string[]) => string)): string;
  replaceAll(pattern: unknown, by: string | ((...match: string[]) => string)): string;
  slice(from?: number, to?: number): string; substring(from: number, to?: number): string; substr(from: number, length?: number): string;
  split(separator: unknown, limit?: number): string[];
  padStart(width: number, fill?: string): string; padEnd(width: number, fill?: string): string;
  trim(): string; trimStart(): string; trimEnd(): string; toString(): string; valueOf(): string;
  toLowerCase(): string; toUpperCase(): string; toLocaleLowerCase(): string; toLocaleUpperCase(): string;
}
interface StringConstructor extends Unlisted { (value?: unknown): string; new (value?: unknown): String; prototype: String; fromCharCode(...codes: number[]): string; fromCodePoint(...codes: number[]): string }
declare var String: StringConstructor;
interface Number { toString(radix?: number): string; toFixed(digits?: number): string; toPrecision(digits?: number): string; toLocaleString(...options: unknown[]): string; valueOf(): number }
interface NumberConstructor extends Unlisted { (value?: unknown): number; new (value?: unknown): Number }
declare var Number: NumberConstructor;
interface BooleanConstructor extends Unlisted { (value?: unknown): boolean }
declare var Boolean: BooleanConstructor;
interface SymbolConstructor { (description?: unknown): symbol; for(key: string): symbol; [wellKnown: string]: symbol }
declare var Symbol: SymbolConstructor;
interface RegExpMatchArray extends Array<string> { index: number; input: string; groups: { [name: string]: string } }
type RegExpExecArray = RegExpMatchArray;
interface TemplateStringsArray extends Array<string> { raw: string[] }
interface RegExp { source: string; flags: string; global: boolean; lastIndex: number; test(text: string): boolean; exec(text: string): RegExpMatchArray | null }
interface RegExpConstructor { (pattern: unknown, flags?: string): RegExp; new (pattern: unknown, flags?: string): RegExp }
declare var RegExp: RegExpConstructor;
interface Error { name: string; message: string; stack?: string; cause?: unknown }
interface ErrorOptions { cause?: unknown }
interface ErrorConstructor { (message?: string, options?: ErrorOptions): Error; new (message?: string, options?: ErrorOptions): Error; prototype: Error; captureStackTrace(target: unknown, constructor?: unknown): void }
declare var Error: ErrorConstructor;
declare var TypeError: ErrorConstructor;
declare var RangeError: ErrorConstructor;
declare var SyntaxError: ErrorConstructor;
type TypeError = Error;
type RangeError = Error;
type SyntaxError = Error;
interface JSON { parse(text: string, reviver?: (key: string, value: any) => any): any; stringify(value: unknown, replacer?: ((key: string, value: any) => unknown) | string[] | null, space?: unknown): string }
declare var JSON: JSON;
interface Console { [method: string]: (...values: unknown[]) => void }
declare var console: Console;
declare function structuredClone<T>(value: T, options?: unknown): T;
interface Date { getTime(): number; valueOf(): number; toISOString(): string; getFullYear(): number }
interface DateConstructor { new (...parts: unknown[]): Date; now(): number; parse(text: string): number; UTC(...parts: number[]): number; prototype: Date }
declare var Date: DateConstructor;
interface Math { PI: number; E: number; [name: string]: (...values: number[]) => number }
declare var Math: Math;
declare var Infinity: number;
declare var NaN: number;
type PropertyDecorator = (target: any, key: string | symbol) => void;
type ClassDecorator = <F>(target: F) => F | void;
type MethodDecorator = (target: any, key: string | symbol, descriptor: PropertyDescriptor) => PropertyDescriptor | void;
declare function parseInt(text: string, radix?: number): number;
declare function parseFloat(text: string): number;
declare function setTimeout<A extends any[]>(run: (...args: A) => unknown, delay?: number, ...args: A): Timer;
declare function setInterval<A extends any[]>(run: (...args: A) => unknown, delay?: number, ...args: A): Timer;
interface Window extends Unlisted {}
declare var window: Window & typeof globalThis;
declare var self: Window & typeof globalThis;
interface ProxyHandler<T> {
  get?(target: T, key: string | symbol, receiver: any): any; set?(target: T, key: string | symbol, value: any, receiver: any): boolean;
  has?(target: T, key: string | symbol): boolean; deleteProperty?(target: T, key: string | symbol): boolean; ownKeys?(target: T): unknown;
  apply?(target: T, self: any, args: any[]): any; construct?(target: T, args: any[], newTarget: Function): object;
  defineProperty?(target: T, key: string | symbol, descriptor: PropertyDescriptor): boolean;
  getOwnPropertyDescriptor?(target: T, key: string | symbol): PropertyDescriptor | undefined;
  getPrototypeOf?(target: T): unknown; setPrototypeOf?(target: T, prototype: unknown): boolean;
  isExtensible?(target: T): boolean; preventExtensions?(target: T): boolean;
}
declare var Proxy: { new <T>(target: T, handler: ProxyHandler<T>): T };

type IteratorResult<T, R = any> = { done?: false; value: T } | { done: true; value: T };
interface Iterator<T, R = any, N = any> { next(value?: N): IteratorResult<T, R>; return?(value?: R): IteratorResult<T, R>; throw?(error?: any): IteratorResult<T, R> }
interface Iterable<T, R = any, N = any> { [Symbol.iterator](): Iterator<T> }
interface IterableIterator<T, R = any, N = any> extends Iterator<T, R, N>, Iterable<T> {}
interface Generator<T = unknown, R = any, N = any> extends IterableIterator<T, R, N> {}
interface AsyncIterator<T, R = any, N = any> { next(value?: N): Promise<IteratorResult<T, R>>; return?(value?: R): Promise<IteratorResult<T, R>>; throw?(error?: any): Promise<IteratorResult<T, R>> }
interface AsyncIterable<T, R = any, N = any> { [Symbol.asyncIterator](): AsyncIterator<T> }
interface AsyncIterableIterator<T, R = any, N = any> extends AsyncIterator<T, R, N>, AsyncIterable<T> {}
interface AsyncGenerator<T = unknown, R = any, N = any> extends AsyncIterableIterator<T, R, N> {}

interface ArrayLike<T> { length: number; [index: number]: T }
interface Array<T> extends Iterable<T> {
  length: number; [index: number]: T;
  at(index: number): T; pop(): T; shift(): T; push(...items: T[]): number; unshift(...items: T[]): number;
  concat(...items: (T | T[])[]): T[]; join(separator?: string): string; toString(): string;
  slice(from?: number, to?: number): T[]; splice(from: number, count?: number, ...items: T[]): T[]; toSpliced(from: number, count?: number, ...items: T[]): T[];
  reverse(): T[]; toReversed(): T[]; with(index: number, value: T): T[]; fill(value: T, from?: number, to?: number): this; copyWithin(...at: number[]): this;
  sort(compare?: (a: T, b: T) => number): this; toSorted(compare?: (a: T, b: T) => number): T[];
  indexOf(item: T, from?: number): number; lastIndexOf(item: T, from?: number): number; includes(item: T, from?: number): boolean;
  forEach(visit: (item: T, index: number, all: T[]) => void, self?: unknown): void;
  every<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: unknown): this is S[];
  every(test: (item: T, index: number, all: T[]) => unknown, self?: unknown): boolean;
  some(test: (item: T, index: number, all: T[]) => unknown, self?: unknown): boolean;
  filter<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: unknown): S[];
  filter(test: (item: T, index: number, all: T[]) => unknown, self?: unknown): T[];
  find<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: unknown): S;
  find(test: (item: T, index: number, all: T[]) => unknown, self?: unknown): T;
  findLast<S extends T>(test: (item: T, index: number, all: T[]) => item is S, self?: unknown): S;
  findLast(test: (item: T, index: number, all: T[]) => unknown, self?: unknown): T;
  findIndex(test: (item: T, index: number, all: T[]) => unknown): number; findLastIndex(test: (item: T, index: number, all: T[]) => unknown): number;
  map<U>(change: (item: T, index: number, all: T[]) => U, self?: unknown): U[];
  flatMap<U>(change: (item: T, index: number, all: T[]) => U | U[], self?: unknown): U[];
  flat(): (T extends (infer E)[] ? E : T)[];
  flat(depth: number): any[];
  reduce(step: (sum: T, item: T, index: number, all: T[]) => T): T;
  reduce<U>(step: (sum: U, item: T, index: number, all: T[]) => U, first: U): U;
  reduceRight(step: (sum: T, item: T, index: number, all: T[]) => T): T;
  reduceRight<U>(step: (sum: U, item: T, index: number, all: T[]) => U, first: U): U;
  keys(): IterableIterator<number>; values(): IterableIterator<T>; entries(): IterableIterator<[number, T]>;
}
type ReadonlyArray<T> = Array<T>;
interface ArrayConstructor {
  <T = any>(length?: number): T[]; new <T = any>(length?: number): T[]; new <T>(...items: T[]): T[]; prototype: any[];
  isArray(value: unknown): value is any[]; of<T>(...items: T[]): T[];
  from<T>(items: Iterable<T> | ArrayLike<T>): T[];
  from<T, U>(items: Iterable<T> | ArrayLike<T>, change: (item: T, index: number) => U): U[];
  fromAsync<T>(items: AsyncIterable<T> | Iterable<T>): Promise<Awaited<T>[]>;
}
declare var Array: ArrayConstructor;

interface Map<K, V> extends Iterable<[K, V]> {
  size: number; get(key: K): V; set(key: K, value: V): this; has(key: K): boolean; delete(key: K): boolean; clear(): void;
  forEach(visit: (value: V, key: K, all: Map<K, V>) => void, self?: unknown): void;
  keys(): IterableIterator<K>; values(): IterableIterator<V>; entries(): IterableIterator<[K, V]>;
}
type ReadonlyMap<K, V> = Map<K, V>;
interface MapConstructor { new <K, V>(entries?: Iterable<[K, V]> | null): Map<K, V>; groupBy<K, T>(items: Iterable<T>, key: (item: T, index: number) => K): Map<K, T[]> }
declare var Map: MapConstructor;
interface WeakMap<K, V> { get(key: K): V; set(key: K, value: V): this; has(key: K): boolean; delete(key: K): boolean }
declare var WeakMap: { new <K, V>(entries?: Iterable<[K, V]> | null): WeakMap<K, V> };
interface Set<T> extends Iterable<T> {
  union<U>(other: Iterable<U>): Set<T | U>; intersection(other: unknown): Set<T>; difference(other: unknown): Set<T>; symmetricDifference<U>(other: Iterable<U>): Set<T | U>;
  isSubsetOf(other: unknown): boolean; isSupersetOf(other: unknown): boolean; isDisjointFrom(other: unknown): boolean;
  size: number; add(item: T): this; has(item: T): boolean; delete(item: T): boolean; clear(): void;
  forEach(visit: (item: T, same: T, all: Set<T>) => void, self?: unknown): void;
  keys(): IterableIterator<T>; values(): IterableIterator<T>; entries(): IterableIterator<[T, T]>;
}
type ReadonlySet<T> = Set<T>;
interface SetConstructor { new <T>(items?: Iterable<T> | null): Set<T> }
declare var Set: SetConstructor;
interface WeakSet<T> { add(item: T): this; has(item: T): boolean; delete(item: T): boolean }
declare var WeakSet: { new <T>(items?: Iterable<T> | null): WeakSet<T> };
interface WeakRef<T> { deref(): T }
declare var WeakRef: { new <T>(target: T): WeakRef<T> };

interface PromiseLike<T> { then<A = T, B = never>(done?: ((value: T) => A | PromiseLike<A>) | null, failed?: ((reason: any) => B | PromiseLike<B>) | null): PromiseLike<A | B> }
interface Promise<T> extends PromiseLike<T> {
  then<A = T, B = never>(done?: ((value: T) => A | PromiseLike<A>) | null, failed?: ((reason: any) => B | PromiseLike<B>) | null): Promise<A | B>;
  catch<B = never>(failed?: ((reason: any) => B | PromiseLike<B>) | null): Promise<T | B>;
  finally(settled?: (() => void) | null): Promise<T>;
}
interface PromiseFulfilledResult<T> { status: "fulfilled"; value: T }
interface PromiseRejectedResult { status: "rejected"; reason: any }
type PromiseSettledResult<T> = PromiseFulfilledResult<T> | PromiseRejectedResult;
interface PromiseConstructor {
  new <T>(start: (resolve: (value: T | PromiseLike<T>) => void, reject: (reason?: unknown) => void) => void): Promise<T>;
  resolve(): Promise<void>; resolve<T>(value: T | PromiseLike<T>): Promise<T>; reject<T = never>(reason?: unknown): Promise<T>;
  all<T extends unknown[]>(values: T): Promise<{ [K in keyof T]: Awaited<T[K]> }>;
  all<T>(values: Iterable<T>): Promise<Awaited<T>[]>;
  allSettled<T extends unknown[]>(values: T): Promise<{ [K in keyof T]: PromiseSettledResult<Awaited<T[K]>> }>;
  allSettled<T>(values: Iterable<T>): Promise<PromiseSettledResult<Awaited<T>>[]>;
  race<T>(values: Iterable<T>): Promise<Awaited<T>>; any<T>(values: Iterable<T>): Promise<Awaited<T>>;
  withResolvers<T>(): { promise: Promise<T>; resolve(value: T | PromiseLike<T>): void; reject(reason?: unknown): void };
}
declare var Promise: PromiseConstructor;

type PropertyKey = string | number | symbol;
type Partial<T> = { [P in keyof T]?: T[P] };
type Required<T> = { [P in keyof T]-?: T[P] };
type Readonly<T> = { readonly [P in keyof T]: T[P] };
type Pick<T, K extends keyof T> = { [P in K]: T[P] };
type Omit<T, K> = Omitting<T, keyof T, K>;
type Omitting<T, Keys extends keyof T, K> = { [P in Keys as P extends K ? never : P]: T[P] };
type Record<K, T> = { [P in K]: T };
type Exclude<T, U> = T extends U ? never : T;
type Extract<T, U> = T extends U ? T : never;
type NonNullable<T> = T extends null | undefined ? never : T;
type Parameters<F> = F extends (...args: infer P) => any ? P : never;
type ConstructorParameters<F> = F extends new (...args: infer P) => any ? P : never;
type ReturnType<F> = F extends (...args: any) => infer R ? R : any;
type InstanceType<F> = F extends new (...args: any) => infer R ? R : any;
// The provider itself unwraps promises.
type Awaited<T> = T;
type NoInfer<T> = T;
type Uppercase<S> = string;
type Lowercase<S> = string;
type Capitalize<S> = string;
type Uncapitalize<S> = string;
interface ThisType<T> {}
