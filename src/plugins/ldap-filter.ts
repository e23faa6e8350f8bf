// LDAP search filters as go-ldap reads them, which is more leniently than RFC 4515.

const MAX_DEPTH = 1000;
const BAD_ESCAPE = /\\(?![0-9a-fA-F]{2})/;

/** `item` is a comparison without its parentheses, such as `cn=ops` or `ou:dn:rule:=ops`. */
function itemFault(item: string): string | undefined {
  const operatorAt = item.search(/[=:]/);
  if (operatorAt < 0) return "has a comparison without =";
  const valueAt = item[operatorAt] === "=" ? operatorAt : item.indexOf(":=", operatorAt);
  return valueAt >= 0 && BAD_ESCAPE.test(item.slice(valueAt)) ? "has a backslash without two hex digits" : undefined;
}

/** What is wrong with a filter, as a phrase to follow its name, or `undefined` if it is well formed. It never quotes the filter. */
export function ldapFilterFault(filter: string): string | undefined {
  if (!filter.startsWith("(")) return "must begin with (";
  if (filter.includes("\uFFFD")) return "has a character that is not valid Unicode";
  // For each open parenthesis, whether it takes any number of filters or just one.
  const takesMany: boolean[] = [];
  let at = 0;
  do {
    // Here `at` is on the parenthesis that opens a filter. A negation needs no parentheses of its own.
    do at++;
    while (filter[at] === "!");
    if (filter[at] === "(" || filter[at] === "&" || filter[at] === "|") {
      if (takesMany.push(filter[at] !== "(") > MAX_DEPTH) return `is nested more than ${MAX_DEPTH} deep`;
      if (filter[at] === "(") continue;
      at++;
    } else {
      const end = filter.indexOf(")", at);
      if (end < 0) return "lacks a closing )";
      const fault = itemFault(filter.slice(at, end));
      if (fault) return fault;
      at = end + 1;
    }
    while (takesMany.length > 0 && !(takesMany.at(-1) && filter[at] === "(")) {
      if (filter[at] !== ")") return `lacks a closing ) after character ${at}`;
      takesMany.pop();
      at++;
    }
  } while (takesMany.length > 0);
  return at < filter.length ? `has text after its end, at character ${at + 1}` : undefined;
}
