import { lineStartsOf } from '../model/location';

/** A small bundle is a package's own code, compiled. A large one is mostly its dependencies. */
const BUNDLE_SIZE = 400_000;
const BUNDLER_PRELUDE =
  /var \w+ ?= ?Object\.create\b|__commonJS|__toESM|__defProp|webpackBootstrap|__webpack_modules__|modulepreload|typeof define ===? ['"]function/;
/** A generator's own source holds the same words, but further down, in a template. */
const OPENING_COMMENTS = /^(?:\s|#!.*|\/\/.*|\/\*[^]*?(?:\*\/|$)|['"]use \w+['"];?)*/;
const GENERATED = /@generated\b|(?:auto-?generated|code generated).*do not (?:edit|modify)/i;
const SMALLEST_MINIFIED = 2000;
/** People write about one call or statement to a line. Some minifiers do break their lines. */
const MARKS_PER_MINIFIED_LINE = 8;
const FEWEST_MARKS = 100;
/** Minifiers leave few spaces, and people leave about one for each mark or more. */
const SPACES_PER_MINIFIED_MARK = 1;
const STRING =
  /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?|`[^`\\\n]*(?:\\.[^`\\\n]*)*`?/g;

/** Whether a tool wrote this text: it says so, or is a large bundle, or is minified. */
export function isMachineWritten(text: string): boolean {
  return (
    GENERATED.test(OPENING_COMMENTS.exec(text.slice(0, 500))![0]) ||
    (text.length > BUNDLE_SIZE && BUNDLER_PRELUDE.test(text.slice(0, 5000))) ||
    (text.length >= SMALLEST_MINIFIED && isMinified(text))
  );
}

/** Long lines alone prove nothing: people paste in pictures, certificates and tables. */
function isMinified(text: string): boolean {
  const lines = lineStartsOf(text).length;
  if (text.length / lines < 80) return false;
  const code = text.replace(STRING, '');
  const marks = code.replace(/[^(;]+/g, '').length;
  const spaces = code.replace(/[^ ]+/g, '').length;
  return (
    marks >= FEWEST_MARKS &&
    marks / lines > MARKS_PER_MINIFIED_LINE &&
    (text.length > BUNDLE_SIZE || spaces / marks < SPACES_PER_MINIFIED_MARK)
  );
}
