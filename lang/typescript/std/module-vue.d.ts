// The parts of Vue that carry a program's own types, for a repository that has no vue
// installed. A name that is left out counts as foreign.
export interface Ref<T = any> { value: T }
export type ShallowRef<T = any> = Ref<T>;
export type ComputedRef<T = any> = Ref<T>;
export type WritableComputedRef<T> = Ref<T>;
export type MaybeRef<T> = T | Ref<T>;
export declare function ref<T>(value?: T): Ref<T>;
export declare function shallowRef<T>(value?: T): Ref<T>;
export declare function computed<T>(getter: () => T): Ref<T>;
export declare function reactive<T>(target: T): T;
export declare function readonly<T>(target: T): T;
export declare function toRaw<T>(observed: T): T;
export declare function markRaw<T>(value: T): T;
