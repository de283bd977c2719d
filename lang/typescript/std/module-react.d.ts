// The parts of React that carry a program's own types, for a repository that has
// no @types/react installed. A name that is left out counts as foreign.
export type ReactNode = unknown;
export type PropsWithChildren<P = unknown> = P & { children?: ReactNode };
export interface FunctionComponent<P = {}> { (props: P): ReactNode; displayName?: string; defaultProps?: Partial<P> }
export type FC<P = {}> = FunctionComponent<P>;
export type ComponentType<P = {}> = FunctionComponent<P> | (new (props: P) => unknown);
export type ComponentProps<C> = C extends ComponentType<infer P> ? P : Unlisted;
export type SetStateAction<S> = S | ((previous: S) => S);
export type Dispatch<A> = (action: A) => void;
export interface RefObject<T> { current: T }
export type MutableRefObject<T> = RefObject<T>;
export interface Context<T> {
  Provider: FC<{ value: T; children?: ReactNode }>;
  Consumer: FC<{ children: (value: T) => ReactNode }>;
}
export class Component<P = any, S = any> {
  constructor(props: P);
  static getDerivedStateFromProps?(props: any, state: any): any;
  static getDerivedStateFromError?(error: any): any;
  static defaultProps?: any; static propTypes?: any; static contextType?: any; static displayName?: string;
  props: P; state: S; context: any;
  setState(next: Partial<S> | ((state: S, props: P) => Partial<S> | null), done?: () => void): void;
  forceUpdate(done?: () => void): void;
  render(): ReactNode;
  componentDidMount?(): void; componentWillUnmount?(): void; componentDidCatch?(error: Error, info: any): void;
  componentDidUpdate?(props: P, state: S, snapshot?: any): void; getSnapshotBeforeUpdate?(props: P, state: S): any;
  shouldComponentUpdate?(props: P, state: S): boolean;
  componentWillMount?(): void; componentWillReceiveProps?(props: P): void; componentWillUpdate?(props: P, state: S): void;
  UNSAFE_componentWillMount?(): void; UNSAFE_componentWillReceiveProps?(props: P): void; UNSAFE_componentWillUpdate?(props: P, state: S): void;
}
export class PureComponent<P = any, S = any> extends Component<P, S> {}
export function createElement<P>(type: ComponentType<P> | string, props?: P | null, ...children: ReactNode[]): Unlisted;
export function createContext<T>(initial: T): Context<T>;
export function createRef<T>(): RefObject<T>;
export function memo<P>(component: ComponentType<P>, same?: (before: P, after: P) => boolean): FC<P>;
export function forwardRef<T, P = any>(render: (props: P, ref: RefObject<T>) => ReactNode): FC<P & { ref?: RefObject<T> }>;
export function lazy<C>(load: () => Promise<{ default: C }>): C;
export function useState<S>(initial?: S | (() => S)): [S, Dispatch<SetStateAction<S>>];
export function useReducer<S, A>(reducer: (state: S, action: A) => S, initial: S): [S, Dispatch<A>];
export function useReducer<S, A, I>(reducer: (state: S, action: A) => S, seed: I, start: (seed: I) => S): [S, Dispatch<A>];
export function useContext<T>(context: Context<T>): T;
export function useRef<T>(initial?: T | null): RefObject<T>;
export function useMemo<T>(compute: () => T, inputs?: unknown): T;
export function useCallback<F>(callback: F, inputs?: unknown): F;
export function useEffect(effect: () => unknown, inputs?: unknown): void;
export function useLayoutEffect(effect: () => unknown, inputs?: unknown): void;
export function useImperativeHandle<T>(ref: RefObject<T>, make: () => T, inputs?: unknown): void;
export * as default from "react";
