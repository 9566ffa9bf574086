import assert from "node:assert/strict";
import { test } from "node:test";

import { applyPatch } from "../../../../src/pitchwire/dashboards/pages/dashboard/json-patch.js";

test("applyPatch adds, replaces and removes members and items", () => {
  const view = { rows: [1, 2, 3], "a/b~": { old: 1, kept: 2 } };
  const patched = applyPatch(view, [
    { op: "add", path: "/rows/-", value: 4 },
    { op: "add", path: "/rows/0", value: 0 },
    { op: "replace", path: "/rows/2", value: null },
    { op: "remove", path: "/rows/3" },
    { op: "remove", path: "/a~1b~0/old" },
    { op: "add", path: "/a~1b~0/kept", value: 3 },
  ]);
  assert.deepEqual(patched, { rows: [0, 1, null, 4], "a/b~": { kept: 3 } });
  assert.deepEqual(view, { rows: [1, 2, 3], "a/b~": { old: 1, kept: 2 } });
});

test("applyPatch shares the parts that it does not change", () => {
  const view = { changed: [1], unchanged: [2] };
  const patched = applyPatch(view, [{ op: "add", path: "/changed/-", value: 2 }]);
  assert.equal(patched.unchanged, view.unchanged);
});

test("applyPatch replaces the whole view at the empty path", () => {
  assert.deepEqual(applyPatch({ a: 1 }, [{ op: "replace", path: "", value: [2] }]), [2]);
});

test("applyPatch treats __proto__ as an ordinary member", () => {
  const patched = applyPatch({}, [
    { op: "add", path: "/__proto__", value: { goals: 1 } },
    { op: "add", path: "/__proto__/goals", value: 2 },
  ]);
  assert.equal(JSON.stringify(patched), '{"__proto__":{"goals":2}}');
  assert.equal({}.goals, undefined);
});
