/** The value that `cache` holds for `key`, computed and stored if it holds none. */
export function memoized<K, V>(
  cache: Pick<Map<K, V>, "get"> & { set(key: K, value: V): unknown },
  key: K,
  compute: () => V,
): V {
  const known = cache.get(key);
  if (known !== undefined) return known;
  const value = compute();
  cache.set(key, value);
  return value;
}
