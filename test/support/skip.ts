/** `skipUnless(hasPostgres, describe)('...', () => {})`. In CI the global setup has made sure that nothing is missing. */
export function skipUnless<Block extends { skip: unknown }>(available: boolean, block: Block): Block | Block['skip'] {
  return available ? block : block.skip;
}
