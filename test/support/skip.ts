interface Skippable {
  skip: object;
  concurrent?: Skippable;
}

/** `skipUnless(hasPostgres, describe)('...', () => {})`. Whatever can follow the block can follow the result. */
export function skipUnless<Block extends Skippable>(available: boolean, block: Block): Block {
  return available ? block : (skipped(block) as Block);
}

/** Jest's own `it.skip` lacks some members of `it`, such as `concurrent`. */
function skipped({ skip, concurrent }: Skippable): Skippable {
  const members = { skip, only: skip, concurrent: concurrent && skipped(concurrent) };
  return Object.assign((skip as () => void).bind(undefined), skip, members);
}
