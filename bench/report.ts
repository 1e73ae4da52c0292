export type Target = { atLeast: number } | { atMost: number };

const figure = (value: number): string =>
  value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

/** Prints results as Markdown tables, as they come. */
export class Report {
  readonly misses: string[] = [];

  section(title: string): void {
    console.log(
      `\n### ${title}\n\n| Work | Measured | Compared with | Ratio | Target |\n| --- | --: | --: | --: | --- |`,
    );
  }

  ratio(work: string, unit: string, measured: number, [name, baseline]: [string, number], target?: Target): void {
    const ratio = measured / baseline;
    const cells = [`${figure(measured)} ${unit}`, `${name}: ${figure(baseline)}`, `${figure(ratio)}x`];
    this.row(work, [...cells, this.verdict(work, ratio, target, 'x')]);
  }

  value(work: string, unit: string, measured: number, target?: Target): void {
    this.row(work, [`${figure(measured)} ${unit}`, '', '', this.verdict(work, measured, target, ` ${unit}`)]);
  }

  private verdict(work: string, value: number, target: Target | undefined, unit: string): string {
    if (!target) return '';
    const met = 'atLeast' in target ? value >= target.atLeast : value <= target.atMost;
    if (!met) this.misses.push(work);
    const bound = 'atLeast' in target ? `≥ ${target.atLeast}` : `≤ ${target.atMost}`;
    return `${bound}${unit}${met ? '' : ', **missed**'}`;
  }

  private row(work: string, cells: string[]): void {
    console.log(`| ${[work, ...cells].join(' | ')} |`);
  }
}
