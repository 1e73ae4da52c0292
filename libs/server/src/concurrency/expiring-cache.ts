/** Shares each load among those who ask while it runs, and for a while after it has succeeded. */
export class ExpiringCache<Key, Value> {
  private readonly entries = new Map<Key, Promise<Value>>();

  constructor(
    private readonly keepMs: number,
    private readonly load: (key: Key) => Promise<Value>,
  ) {}

  get(key: Key): Promise<Value> {
    const held = this.entries.get(key);
    if (held) return held;
    const loading = this.load(key);
    const forget = (): boolean => this.entries.get(key) === loading && this.entries.delete(key);
    this.entries.set(key, loading);
    void loading.then(() => setTimeout(forget, this.keepMs).unref(), forget);
    return loading;
  }

  clear(): void {
    this.entries.clear();
  }
}
