package org.proc2dbt.source;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Keeps credentials out of the source text that projects and reports quote. */
public final class Secrets {
  private static final String HIDDEN = "***";
  private static final String QUOTED = "N?'+(?:[^'\\n]|'{2,}(?=\\w))*+'+";

  private static final Pattern ASSIGNED =
      Pattern.compile(
          "(?i)((?:password|passwd|pwd|secret|token|(?:account|api|access)_?key|sharedaccesssignature|\\bsig)"
              + "\\w{0,20}+(?:\\s+(?:as\\s+)?n?(?:var)?char\\s*(?:\\(\\w+\\))?)?\\s*[=:]\\s*)"
              + "("
              + QUOTED
              + "|\"[^\"\\n]*+\"|\\{[^}\\n]*+\\}|[^\\s;'\"&]++)");

  /** OPENROWSET('provider', 'server';'user';'password', ...) */
  private static final Pattern POSITIONAL =
      Pattern.compile("('\\s*;\\s*N?'++[^'\\n]*+'++\\s*;\\s*)(" + QUOTED + ")");

  /** The password of sqlcmd and bcp, and of a URL. */
  private static final Pattern IN_COMMAND =
      Pattern.compile("(\\s[-/]P\\s*|://[^\\s/:@]++:(?=[^\\s/@]++@))([^\\s'@]++)");

  private Secrets() {}

  public static String hide(String sql) {
    String text = sql;
    for (Pattern pattern : List.of(ASSIGNED, POSITIONAL, IN_COMMAND)) {
      text = pattern.matcher(text).replaceAll("$1" + HIDDEN);
    }
    return text;
  }

  /** Whether a parameter of this name is likely to hold a credential. */
  public static boolean isSecretName(String name) {
    return name.toLowerCase(Locale.ROOT)
        .matches(".*(password|passwd|pwd|secret|api_?key|access_?key)");
  }
}
