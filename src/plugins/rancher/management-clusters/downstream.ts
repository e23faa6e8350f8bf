import { definePlugin } from "../../../sdk/index.ts";
import { mutate, reads, rules, validate } from "./handler.ts";

export default definePlugin({
  rules,
  reads,
  authorizes: true,
  mutate,
  validate: (request, context) => validate(request, context),
});
