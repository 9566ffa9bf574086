// Applies the gateway's RFC 6902 patches, which use only `add`, `replace` and `remove`.

/** Returns `view` with `operations` applied. It is not modified, and shares the unchanged parts. */
export function applyPatch(view, operations) {
  const root = { view };
  const copies = new Set();
  for (const { op, path, value } of operations) {
    let parent = root;
    let key = "view";
    for (const segment of path.split("/").slice(1)) {
      if (!copies.has(parent[key])) {
        setMember(parent, key, Array.isArray(parent[key]) ? [...parent[key]] : { ...parent[key] });
        copies.add(parent[key]);
      }
      parent = parent[key];
      key = segment.replaceAll("~1", "/").replaceAll("~0", "~");
    }
    if (Array.isArray(parent)) {
      const index = key === "-" ? parent.length : Number(key);
      parent.splice(index, op === "add" ? 0 : 1, ...(op === "remove" ? [] : [value]));
    } else if (op === "remove") delete parent[key];
    else setMember(parent, key, value);
  }
  return root.view;
}

/** An assignment would treat a team or a player named `__proto__` as the prototype. */
function setMember(container, key, value) {
  Object.defineProperty(container, key, {
    value,
    writable: true,
    enumerable: true,
    configurable: true,
  });
}
