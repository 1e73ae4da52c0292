/** For a boot that finds Nest other than this folder assumes. */
export function unsupportedNest(finding: string): Error {
  return new Error(`This release of Nest ${finding}. Update nest-a2a, or go back to an earlier @nestjs/core`);
}
