import { test } from "vitest";
import {
  bound,
  clusterRole,
  expectVerdict,
  holding,
  make,
  on,
  onManagement,
  rancherJudge,
  update,
} from "./rbac-support.ts";

const user = (name, fields?) => make("User", name, fields);

const judge = await rancherJudge([
  user("ann", { username: "annie" }),
  ...holding("ann", [on("pods", "get", "list")]),
  ...holding("bob", [on("pods", "get")]),
  ...holding("max", [onManagement("users", "manage-users")]),
  clusterRole("secrets", [on("secrets", "get")]),
  bound("vault", "secrets", undefined, "Group"),
  make("UserAttribute", "gus", {
    GroupPrincipals: { ldap: { Items: [{ metadata: { name: "vault" } }] }, local: null },
  }),
  make("UserAttribute", "odd", { GroupPrincipals: { ldap: { Items: "vault" } } }),
  bound("dan", "gone"),
]);

test.each([
  ["a username that is taken", { object: user("new", { username: "annie" }) }, 400, "username"],
  ["the same in another case", { object: user("new", { username: "Annie" }), user: "zoe" }],
  ["no username", { object: user("new"), user: "zoe" }],
  ["a changed username", update(user("bob", { username: "b" }), { username: "c" }), 400, "username"],
  ["a first username that is taken", update(user("bob"), { username: "annie" }), 400, "taken"],
  ["keeping one's own", update(user("ann", { username: "annie" }), { enabled: true }, { user: "ann" })],
  ["deleting oneself", { oldObject: user("admin") }, 400, "themselves"],
  ["disabling oneself", update(user("admin"), { enabled: false }), 400, "enabled"],
  ["editing a user with less", update(user("bob"), { enabled: false }, { user: "ann" })],
  ["editing a user with more", update(user("ann"), {}, { user: "bob" }), 400, "list on pods"],
  ["deleting one who has more through a group", { oldObject: user("gus"), user: "ann" }, 400, "secrets"],
  ["deleting anyone with manage-users", { oldObject: user("admin"), user: "max" }],
  ["a user bound to a missing role", { oldObject: user("dan"), user: "ann" }, 500, "gone"],
  ["a user whose groups are unreadable", { oldObject: user("odd"), user: "ann" }, 500, "Items must be a list"],
])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
