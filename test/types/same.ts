type IsSame<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(value).is<Expected>()` compiles only for exactly that type, and so not for `any` or a wider one. */
export declare function typeOf<Actual>(value: Actual): {
  is<Expected>(...mismatch: IsSame<Actual, Expected> extends true ? [] : [actual: Actual]): void;
};
