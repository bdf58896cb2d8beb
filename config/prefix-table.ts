import { prefixCovers } from '../src/core/url-prefix.js';

/** Finds the item with the longest prefix that covers a URL, in a time that does not grow with their number. */
export class PrefixTable<Item extends { readonly prefix: string }> {
  private readonly byPrefix = new Map<string, Item>();
  private longest = 0;

  constructor(items: readonly Item[] = []) {
    for (const item of items) this.add(item);
  }

  add(item: Item): void {
    this.byPrefix.set(item.prefix, item);
    this.longest = Math.max(this.longest, item.prefix.length);
  }

  find(url: string): Item | undefined {
    for (let end = Math.min(url.length, this.longest); end > 0; end--) {
      const endsSegment = end === url.length || '/?#'.includes(url[end]) || url[end - 1] === '/';
      const item = endsSegment ? this.byPrefix.get(url.slice(0, end)) : undefined;
      if (item && prefixCovers(item.prefix, url)) return item;
    }
    return undefined;
  }
}
