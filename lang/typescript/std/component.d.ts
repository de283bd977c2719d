// The compiler macros of Vue, and the runes of Svelte.
declare function defineProps<T>(options?: unknown): T;
declare function withDefaults<T>(props: T, defaults: Partial<T>): T;
declare function $state<T>(initial?: T): T;
declare function $derived<T>(expression: T): T;
declare function $props(): any;
