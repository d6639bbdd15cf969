package org.proc2dbt.bind.tsql;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.sql.Expr;
import org.proc2dbt.syntax.ObjectName;

/** The table of built-in functions: for each, how many arguments it takes and what it means. */
public final class Functions {
  static final int MANY = Integer.MAX_VALUE;

  /** A function that gives the same results as SQL Server's, or refuses the call. */
  public record Definition(
      String group, String name, int least, int most, Function<Arguments, Expr> meaning) {}

  /** Collects the definitions of one group. */
  record Group(String title, Map<String, Definition> into) {
    /** The names are separated by blanks. */
    void define(String names, int least, int most, Function<Arguments, Expr> meaning) {
      for (String name : names.split(" ", -1)) {
        into.put(name, new Definition(title, name, least, most, meaning));
      }
    }
  }

  private static final Set<String> WITHOUT_BRACKETS =
      Set.of(
          "current_timestamp",
          "current_date",
          "current_user",
          "session_user",
          "system_user",
          "user");

  private static final Pattern ABOUT_THE_SERVER =
      Pattern.compile(
          "(object|db|schema|host|app|user|suser|col|columns|index|stats|file|type)_\\w+|error_\\w+|\\w+property(ex)?|(current_|session_|system_)?user|original_login|ident_\\w+|(session_)?context\\w*|is_\\w+");

  private static final Map<String, Definition> DEFINITIONS = new LinkedHashMap<>();

  static {
    ChoiceFunctions.define(new Group("Choice and tests", DEFINITIONS));
    TextFunctions.define(new Group("Text", DEFINITIONS));
    NumberFunctions.define(new Group("Numbers", DEFINITIONS));
    FormatFunctions.define(new Group("Formatting, hashing and JSON", DEFINITIONS));
    DateFunctions.define(new Group("Dates and times", DEFINITIONS));
    AggregateFunctions.define(new Group("Aggregates and windows", DEFINITIONS));
  }

  private Functions() {}

  public static Collection<Definition> all() {
    return DEFINITIONS.values();
  }

  static boolean needsNoBrackets(Name name) {
    return WITHOUT_BRACKETS.contains(name.folded());
  }

  static Expr call(Arguments arguments) {
    ObjectName name = arguments.call().name();
    if (!name.isSimple()) {
      return new UserFunctions(arguments).scalar();
    }
    Definition definition = DEFINITIONS.get(arguments.function());
    if (definition == null) {
      throw ABOUT_THE_SERVER.matcher(arguments.function()).matches()
          ? new Refusal(
              Code.SERVER_STATE,
              name.span(),
              name.toString().toUpperCase(Locale.ROOT) + " describes the server.")
          : arguments.unsupported("has no translation");
    }
    if (arguments.size() < definition.least || arguments.size() > definition.most) {
      throw new Refusal(
          Code.INVALID_SQL,
          name.span(),
          name + " does not take " + arguments.size() + " arguments.");
    }
    return definition.meaning.apply(arguments);
  }
}
