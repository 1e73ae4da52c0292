/** `skipUnless(hasPostgres, describe)('...', () => {})`. Whatever can follow the block can follow the result. */
export function skipUnless<Block extends { skip: object }>(available: boolean, block: Block): Block {
  return available ? block : (block.skip as Block);
}
