/** A row that a process has claimed. Its epoch tells this claim from any other. */
export interface Claimed {
  key: string;
  epoch: number;
}

/** Gives up the rows that this process has claimed and is not working on, as after a claim whose outcome was lost. */
export class Strays {
  private suspects: Claimed[] = [];

  constructor(
    private readonly isWorkedOn: (row: Claimed) => boolean,
    private readonly release: (row: Claimed) => Promise<unknown>,
  ) {}

  /** A claim is committed just before its work begins, so a row is given up only at the look after the one that found it. */
  async look(claimed: Claimed[]): Promise<void> {
    const [strays, suspects] = [this.suspects, claimed].map((rows) => rows.filter((row) => !this.isWorkedOn(row)));
    this.suspects = suspects;
    await Promise.all(strays.map(this.release));
  }
}
