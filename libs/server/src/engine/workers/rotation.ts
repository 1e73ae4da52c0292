/** Goes round owners in the order of their names, so that all it has to remember is who was served last. */
export class Rotation {
  last = '';

  /** Offers each owner's items in their order. An owner's turn ends with the first one that `serve` takes. */
  go<Item extends { owner: string }>(items: Item[], serve: (item: Item) => boolean): void {
    const lines = new Map<string, Item[]>();
    for (const item of items) if (!lines.get(item.owner)?.push(item)) lines.set(item.owner, [item]);
    const names = [...lines.keys()].sort();
    let owners = [...names.filter((name) => name > this.last), ...names.filter((name) => name <= this.last)];
    while (owners.length > 0) {
      owners = owners.filter((owner) => {
        const line = lines.get(owner)!;
        const served = line.findIndex((item) => serve(item));
        if (served < 0) return false;
        line.splice(0, served + 1);
        this.last = owner;
        return true;
      });
    }
  }
}
