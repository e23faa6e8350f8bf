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
  user("ann", { username: "annie", principalIds: ["ldap://ann"] }),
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
  ["one's own local principal", update(user("bob"), { principalIds: ["local://bob"] }, { user: "bob" })],
  ["another's local principal", update(user("bob"), { principalIds: ["local://zoe"] }), 400, "another user's"],
  ["another's principal", { object: user("new", { principalIds: ["ldap://ann"] }) }, 400, "another user's"],
  ["a free principal", update(user("bob"), { principalIds: ["ldap://boss"] }, { user: "bob" }), 400, "manage-users"],
  ["the same with manage-users", update(user("bob"), { principalIds: ["ldap://boss"] }, { user: "max" })],
  ["a plain password", { object: user("new", { password: "open sesame" }) }, 400, "bcrypt"],
  ["a hashed one", { object: user("new", { password: `$2a$10$${"a".repeat(53)}` }) }],
  ["deleting oneself", { oldObject: user("admin") }, 400, "themselves"],
  ["disabling oneself", update(user("admin"), { enabled: false }), 400, "enabled"],
  ["editing a user with less", update(user("bob"), { enabled: false }, { user: "ann" })],
  ["editing a user with more", update(user("ann"), {}, { user: "bob" }), 400, "list on pods"],
  ["deleting one who has more through a group", { oldObject: user("gus"), user: "ann" }, 400, "secrets"],
  ["deleting anyone with manage-users", { oldObject: user("admin"), user: "max" }],
  ["a user bound to a missing role", { oldObject: user("dan"), user: "ann" }, 500, "gone"],
  ["a user whose groups are unreadable", { oldObject: user("odd"), user: "ann" }, 500, "Items must be a list"],
])("%s", (_, ...rest) => expectVerdict(judge, ...rest));
