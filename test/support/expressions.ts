// Random CEL expressions over every library. Most are well typed, and many fail when run.
import fc from "fast-check";

const spaced = (text) => text.trim().split(/\s+/);
const quoted = (texts) => texts.map((text) => JSON.stringify(text));
/** Forms are set apart by two spaces or a line break. */
const forms = (text) => text.trim().split(/\s{2,}/);

/** What expressions read as `object.data`. */
export const DATA = {
  int: 7,
  big: 9223372036854775807n,
  double: -2.5,
  bool: true,
  null: null,
  text: "héllo, wörld",
  empty: "",
  ints: [3, 1, 2],
  texts: ["a", "bc", "a"],
  mixed: [1, "a", 1.5, null],
  map: { a: 1, b: 2, constructor: 3, length: 4 },
  nested: { list: [{ name: "x" }, {}], none: {} },
};

const TEXTS = {
  string: [
    "",
    "a",
    "b",
    "a,b,,c",
    " Hello\tWorld\n",
    "a😀b",
    "\uffff",
    "ÀB",
    "42",
    "-7",
    "1e3",
    "true",
    "\\'\"",
    "toString",
  ],
  pattern: [
    "",
    ...spaced(String.raw`a ^a.*c$ [a-c]+ (?i)hello \w+ \s \pL{2} a|b| , .$ (a)(b)? \bW ( (?=a) [^a]* \d{1,2} 😀? x*`),
  ],
  amount: spaced(`0 1 -1 100m 1000m 1.5 0.5Gi 1Gi 1024Mi 99Ti 8Ei 1k 1.5k 1e3 12E-1 2E 10E 0.1n 5u +3 .5 1. 007
    9223372036854775807 999999999999999999 1K 1ki 1e e1 --1 1m3`),
  address: spaced(`10.1.2.3 0.0.0.0 127.0.0.1 169.254.1.1 224.0.0.9 239.1.1.1 255.255.255.255 01.2.3.4 1.2.3 :: ::1
    2001:db8::1 2001:DB8:0:0:1:0:0:1 1:0:2:3:4:5:6:7 fe80::1 fe80::1%eth0 ff02::1 ff15::1 ::ffff:1.2.3.4 ::1.2.3.4 1::2::3`),
  network: spaced(`10.0.0.0/8 10.1.2.3/12 0.0.0.0/0 10.1.2.3/32 10.0.0.0/33 10.0.0.0/08 ::/0 2001:db8::1/32 fe80::/10
    1:0:2:3:4:5:6:7/120 ::ffff:1.2.3.0/120 10.0.0.0`),
  link: spaced(`https://example.com HTTP://u:p@Example.com:80/a%20b/../c?k=1&k=2&q=x+y&f#top /path?a=%zz&b=1;c&=2&d=e=f * a/b
    mailto:x@y http://[::1]:8080/ http://[nope]/ http://h:x/ http://h:/ http://h/é|%41 http://h/%zz //h/p ///p x: x:/p x:///p
    http://h#f http://h/#%zz http://é.com/ http://%C3%A9/ http://%41/ http://a^b@h/ http://h?x ://h http://a:1:2/`),
  version: spaced(`1.2.3 1.10.0 1.2.3-rc.1 1.2.3-rc.10 1.2.3-rc 1.2.3-1 1.2.3-a.b+c 1.2.3+b v1.2.3 v1 1.02 01.00.003-x
    1.2-rc 1.2.3-01 1.2.3- 1.2.3+a..b 1..2 1.2.3.4`),
  instant: spaced(`2024-02-29T23:45:30.123456789Z 1970-01-01T00:00:00Z 1969-12-31T23:59:59.5Z 2023-07-01T01:00:00+02:00
    0001-01-01T00:00:00Z 9999-12-31T23:59:59Z 2023-02-29T00:00:00Z 2024-01-01`),
  span: spaced("0 1s -1.5s 1h30m 100ms 1ns 2562047h .5m 1d 5"),
  zone: ["", ...spaced("UTC Europe/Berlin America/St_Johns Asia/Kathmandu +05:30 -00:30 02:00 Nowhere")],
  name: [
    "",
    "a".repeat(64),
    "A".repeat(64),
    ...spaced(`web-1 web- 1web -- a.b a.b- A_b x.io/y /y x/ X/_ a/b/c aGk= aGk
    123e4567-e89b-12d3-a456-426614174000 2024-02-29 2024-02-30 2024-02-29t23:45:30.5z 2024-02-29T24:00:00Z /p`),
  ],
  format:
    spaced(`dns1123Label dns1123LabelPrefix dns1123Subdomain dns1123SubdomainPrefix dns1035Label dns1035LabelPrefix
    qualifiedName labelValue uri uuid byte date datetime other`),
};

const LEAVES = {
  ...Object.fromEntries(Object.entries(TEXTS).map(([kind, texts]) => [kind, quoted(texts)])),
  string: [...quoted(TEXTS.string), ...spaced(String.raw`object.data.text object.data.empty r'\n' '\x41\u00e9\101'`)],
  bool: spaced(
    "true false object.data.bool has(object.data.map.a) has(object.data.map.valueOf) has(object.data.null.x)",
  ),
  int: spaced(`0 1 2 3 -1 10 0x7f 9007199254740991 9007199254740993 9223372036854775807 -9223372036854775808
    object.data.int object.data.big object.data.map.constructor object.data.map.length`),
  index: spaced("0 1 2 3 -1 20"),
  uint: spaced("0u 1u 7u 9223372036854775808u 18446744073709551615u"),
  double: spaced(
    "0.0 -0.0 1.0 0.125 2.5 1250.0 1e-7 1e21 9007199254740992.0 1e308 object.data.double (1.0/0.0) (0.0/0.0)",
  ),
  bytes: spaced(String.raw`b'' b'ab' b'\303\251' b'\n\000'`),
  ints: spaced("[] [1] [1,2,3] [2,2,1] object.data.ints"),
  strings: spaced("[] ['a'] ['b','a'] object.data.texts"),
  map: spaced("{} {'a':1} {'a':1,'b':2} {'__proto__':1} object.data.map"),
  maybe: spaced("optional.none() optional.of(1) object.data.?int object.data.?absent object.data.nested.?none.x"),
  any: spaced(`null object.data.null object.data.mixed object.data.nested object.data.absent object.data.nested.list[1].name
    object.data.ints.length object.data.text.length`),
};

const ORDERED = spaced("int uint double string bytes bool timestamp duration");
const COMPARISONS = [...ORDERED, "any"].flatMap((type) =>
  spaced("== != < <= > >=").map((sign) => `(<${type}> ${sign} <${type}>)`),
);
const arithmetic = (type, signs) => spaced(signs).map((sign) => `(<${type}> ${sign} <${type}>)`);
const calls = (start, names, args = "") => spaced(names).map((name) => `${start}.${name}(${args})`);
const CALENDAR =
  "getFullYear getMonth getDayOfYear getDayOfMonth getDate getDayOfWeek getHours getMinutes getMilliseconds";

const FORMS = {
  bool: [
    ...COMPARISONS,
    ...calls("<ip>", "isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast"),
    ...calls("<string>", "contains startsWith endsWith", "<string>"),
    ...calls("sets", "contains equivalent intersects", "<ints>, <ints>"),
    ...calls("<ints>", "all exists exists_one", "x, 6 / (x - 1) > <int>"),
    ...calls("<map>", "all exists existsOne", "k, v, v > <int> || k == <string>"),
    ...forms(`
      (<bool> && <bool>)  (<bool> || <bool>)  (<bool> && <bool> || <bool>)  !(<bool>)  (<int> < <double>)  (<uint> >= <int>)
      (<int> in <ints>)  (dyn(<double>) in <ints>)  (<string> in <strings>)  (<string> in <map>)  (<ints> == <ints>)  (<map> == <map>)
      (<maybe> == <maybe>)  (<any>[?<string>] == <int>)  (<any>.?a[<index>] == <int>)  <maybe>.hasValue()  has(<map>.a)  bool(<string>)  (type(<any>) == type(<any>))  <ints>.isSorted()
      <strings>.isSorted()  <string>.matches(<pattern>)  matches(<string>, <pattern>)  isQuantity(<amount>)
      <quantity>.isInteger()  <quantity>.isLessThan(<quantity>)  (<quantity> == quantity(<amount>))  isURL(<link>)  (<url> == <url>)
      isIP(<address>)  ip.isCanonical(<address>)  isCIDR(<network>)  <cidr>.containsIP(<ip>)  <cidr>.containsIP(<address>)
      <cidr>.containsCIDR(<cidr>)  <cidr>.containsCIDR(<network>)  isSemver(<version>)  isSemver(<version>, true)
      <semver>.isGreaterThan(<semver>)  (<semver> == <semver>)  <strings>.all(i, s, i < size(s))`),
  ],
  int: [
    ...arithmetic("int", "+ - * / %"),
    ...calls("<timestamp>", CALENDAR),
    ...calls("<timestamp>", CALENDAR, "<zone>"),
    ...calls("<duration>", "getHours getMinutes getSeconds getMilliseconds"),
    ...calls("<ints>", "sum min max size"),
    ...calls("<semver>", "major minor patch"),
    ...calls("<string>", "indexOf lastIndexOf", "<string>"),
    ...calls("<string>", "indexOf lastIndexOf", "<string>, <index>"),
    ...calls("<ints>", "indexOf lastIndexOf", "<int>"),
    ...forms(`
      -(<int>)  int(<uint>)  int(<double>)  int(<string>)  int(<timestamp>)  size(<string>)  size(<bytes>)  size(<map>)
      <ints>[<index>]  <map>[<string>]  <map>.a  (<bool> ? <int> : <int>)  <maybe>.orValue(<int>)  <maybe>.value()
      sign(<quantity>)  <quantity>.asInteger()  <quantity>.compareTo(<quantity>)  <ip>.family()  <cidr>.prefixLength()
      <semver>.compareTo(<semver>)  format.named(<format>).value().validate(<name>).orValue([]).size()`),
  ],
  uint: [
    ...arithmetic("uint", "+ - * / %"),
    ...forms("uint(<int>)  uint(<double>)  uint(<string>)  [<uint>, <uint>].sum()"),
  ],
  double: [
    ...arithmetic("double", "+ - * /"),
    ...forms(`-(<double>)  double(<int>)  double(<uint>)  double(<string>)  <quantity>.asApproximateFloat()
      [<double>, <double>].max()`),
  ],
  string: [
    ...spaced("int uint double bool bytes timestamp duration ip cidr").map((type) => `string(<${type}>)`),
    ...calls("<string>", "lowerAscii upperAscii trim"),
    ...calls("<url>", "getScheme getHost getHostname getPort getEscapedPath"),
    ...forms(`
      (<string> + <string>)  (<bool> ? <string> : <string>)  <string>.charAt(<index>)  <string>.substring(<index>)
      <string>.substring(<index>, <index>)  <string>.replace(<string>, <string>)  <string>.replace(<string>, <string>, <index>)
      <strings>.join()  <strings>.join(<string>)  strings.quote(<string>)  <string>.find(<pattern>)  <strings>[<index>]
      '%s%%'.format([<any>])  '%s'.format([[<any>]])  '%d %b'.format([<int>, <int>])  '%o %X'.format([<uint>, <int>])
      '%x'.format([<string>])  '%f'.format([<double>])  '%.2f %.0f'.format([<double>, <double>])  '%e'.format([<double>])
      '%.20e'.format([<double>])  '%s'.format([<url>.getQuery()])`),
  ],
  bytes: forms("(<bytes> + <bytes>)  bytes(<string>)"),
  timestamp: forms("timestamp(<instant>)  timestamp(<int>)  (<timestamp> + <duration>)  (<timestamp> - <duration>)"),
  duration: forms(
    "duration(<span>)  (<timestamp> - <timestamp>)  (<duration> + <duration>)  (<duration> - <duration>)",
  ),
  ints: forms(`
    [<int>, <int>]  (<ints> + <ints>)  <ints>.map(x, x * <int>)  <ints>.filter(x, x > <int>)  <ints>.map(x, x != <int>, -x)
    <strings>.map(s, size(s))  <ints>.transformList(i, x, i + x)  [?<optional>, <int>]  optional.unwrap([<maybe>, <maybe>])`),
  strings: forms(`
    [<string>, <string>]  <string>.split(<string>)  <string>.split(<string>, <index>)  <string>.findAll(<pattern>)
    <string>.findAll(<pattern>, <index>)  <strings>.filter(s, <bool>)`),
  map: forms(`
    {<string>: <int>}  {'a': <int>, ?'b': <optional>}  <map>.transformMap(k, v, v + <int>)  <map>.transformMap(k, v, v > 1, v)
    <strings>.transformMapEntry(i, s, {s: i})`),
  maybe: forms(`
    optional.of(<int>)  optional.ofNonZeroValue(<int>)  <maybe>.or(<maybe>)  <ints>[?<index>]  <map>[?<string>]  <map>.?b
    <maybe>.optMap(x, x + <int>)  <maybe>.optFlatMap(x, <ints>[?x])  <ints>.first()  <ints>.last()`),
  // The API server's handler panics if an item that is marked with `?` has the type dyn.
  optional: forms("optional.none().or(<maybe>)"),
  quantity: forms("quantity(<amount>)  <quantity>.add(<quantity>)  <quantity>.sub(<quantity>)  <quantity>.add(<int>)"),
  ip: forms("ip(<address>)  <cidr>.ip()"),
  cidr: forms("cidr(<network>)  <cidr>.masked()"),
  url: forms("url(<link>)"),
  semver: forms("semver(<version>)  semver(<version>, true)"),
  any: [...ORDERED, "ints", "strings", "map"].map((type) => `dyn(<${type}>)`),
};

const RESULTS = spaced(
  "bool bool bool bool int int int string string string uint double timestamp duration ints strings map",
);

function write(type, depth, below) {
  const pick = (list) => list[below(list.length)];
  if (depth > 0 && FORMS[type] && below(30) === 0)
    return write(below(3) === 0 ? pick(RESULTS) : "any", depth - 1, below);
  if (!FORMS[type] || (LEAVES[type] && depth <= 0)) return pick(LEAVES[type]);
  // A type that has no literals is made by its first form.
  const form = depth <= 0 ? FORMS[type][0] : pick(FORMS[type]);
  return form.replace(/<(\w+)>/g, (_, part) => write(part, depth - 1 - below(2), below));
}

export const expression = fc.noShrink(fc.noBias(fc.infiniteStream(fc.nat(), { noHistory: true }))).map((numbers) => {
  const below = (limit) => numbers.next().value % limit;
  return write(RESULTS[below(RESULTS.length)], 1 + below(3), below);
});

/** An expression that gives the type and the exact value of another, as one line. */
export const shown = (text) =>
  `[dyn(${text})].map(v, '%s %s'.format([type(v), [type(v) == double ? dyn(string(v)) : v]]))[0]`;
