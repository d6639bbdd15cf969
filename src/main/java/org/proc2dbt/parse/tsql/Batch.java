package org.proc2dbt.parse.tsql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;
import org.proc2dbt.parse.Comments;
import org.proc2dbt.parse.grammar.TSqlLexer;
import org.proc2dbt.parse.grammar.TSqlParser;
import org.proc2dbt.parse.grammar.TSqlParser.IdContext;
import org.proc2dbt.parse.grammar.TSqlParser.NamesContext;
import org.proc2dbt.source.Code;
import org.proc2dbt.source.Limits;
import org.proc2dbt.source.Name;
import org.proc2dbt.source.Origin;
import org.proc2dbt.source.Refusal;
import org.proc2dbt.source.SourceFile;
import org.proc2dbt.source.Span;
import org.proc2dbt.syntax.ObjectName;

/** The tokens of one batch: runs the parser over them, and says where a parsed rule stands. */
final class Batch {
  private final SourceFile file;
  private final List<Token> tokens;
  private final Comments comments;
  private final CommonTokenStream stream;
  private final TSqlParser parser;

  Batch(SourceFile file, List<Token> tokens, Comments comments) {
    this.file = file;
    this.tokens = tokens;
    this.comments = comments;
    stream = new CommonTokenStream(new ListTokenSource(tokens));
    stream.fill();
    parser = new TSqlParser(stream);
    parser.removeErrorListeners();
    parser.setErrorHandler(
        new BailErrorStrategy() {
          @Override
          public void reportError(org.antlr.v4.runtime.Parser recognizer, RecognitionException e) {
            // Only the token matters, and the default spends long on a message.
          }
        });
  }

  /** Tries the quick prediction mode first, and the complete one only when that fails. */
  <T> T parse(int from, Function<TSqlParser, T> rule) {
    Token offender = stream.get(from);
    for (PredictionMode mode : List.of(PredictionMode.SLL, PredictionMode.LL)) {
      parser.reset();
      stream.seek(from);
      parser.getInterpreter().setPredictionMode(mode);
      try {
        return rule.apply(parser);
      } catch (ParseCancellationException e) {
        offender =
            e.getCause() instanceof RecognitionException cause
                ? cause.getOffendingToken()
                : stream.LT(1);
      }
    }
    throw syntaxError(offender);
  }

  /** The index of the first token that the last {@link #parse} left. */
  int position() {
    return stream.index();
  }

  Refusal syntaxError(Token offender) {
    if (offender.getType() == Token.EOF) {
      Span last = span(tokens.get(tokens.size() - 1));
      return new Refusal(Code.SYNTAX_ERROR, last, "The batch ends before its last statement does.");
    }
    String text = offender.getText();
    boolean unclosed =
        offender.getType() == TSqlLexer.STRAY && List.of("'", "\"", "[", "/*").contains(text);
    String shown =
        offender.getType() == TSqlLexer.STRING
            ? "this string"
            : text.substring(0, Math.min(40, text.length()));
    return new Refusal(
        Code.SYNTAX_ERROR,
        span(offender),
        unclosed ? "This " + text + " is never closed." : "Did not expect " + shown + " here.");
  }

  /** Refuses nesting that would exhaust the stack or make prediction slow. */
  void checkNesting() {
    int depth = 0;
    for (int at = 0; at < tokens.size(); at++) {
      switch (Tokens.typeAt(tokens, at)) {
        case TSqlLexer.OPEN_PAREN, TSqlLexer.CASE, TSqlLexer.BEGIN -> depth++;
        case TSqlLexer.CLOSE_PAREN, TSqlLexer.END -> depth--;
        case TSqlLexer.TRAN, TSqlLexer.TRANSACTION ->
            depth -= Tokens.typeAt(tokens, at - 1) == TSqlLexer.BEGIN ? 1 : 0;
        default -> {}
      }
      if (depth > Limits.NESTING) {
        throw new Refusal(
            Code.TOO_LARGE,
            span(tokens.get(at)),
            "This is nested more than " + Limits.NESTING + " deep.");
      }
    }
  }

  Span span(Token token) {
    return new Span(file, token.getStartIndex(), token.getStopIndex() + 1);
  }

  Span span(ParserRuleContext rule) {
    int start = Math.min(rule.start.getStartIndex(), file.text().length());
    return new Span(
        file, start, Math.max(start, rule.stop == null ? 0 : rule.stop.getStopIndex() + 1));
  }

  /** The comments between a rule and the token before it. */
  List<String> commentsBefore(ParserRuleContext rule) {
    int index = rule.start.getTokenIndex();
    return comments.claim(
        index == 0
            ? comments.startOfRunBefore(rule.start.getStartIndex())
            : tokens.get(index - 1).getStopIndex(),
        rule.start.getStartIndex());
  }

  /** The comments inside a rule that nothing has claimed, and one at the end of its last line. */
  List<String> commentsWithin(ParserRuleContext rule) {
    int next = rule.stop.getTokenIndex() + 1;
    int following = Tokens.typeAt(tokens, next);
    next += following == TSqlLexer.COMMA || following == TSqlLexer.SEMICOLON ? 1 : 0;
    int nextStart = next < tokens.size() ? tokens.get(next).getStartIndex() : file.text().length();
    return comments.claimThroughLine(
        rule.start.getStartIndex(), rule.stop.getStopIndex(), nextStart);
  }

  List<String> commentsAround(ParserRuleContext rule) {
    return new Origin(span(rule), commentsWithin(rule)).after(commentsBefore(rule)).comments();
  }

  Origin origin(ParserRuleContext rule) {
    return new Origin(span(rule), commentsAround(rule));
  }

  /** A rule's tokens in lower case, without quotes or brackets. */
  List<String> words(ParserRuleContext rule) {
    return tokens.subList(rule.start.getTokenIndex(), rule.stop.getTokenIndex() + 1).stream()
        .map(token -> unquoted(token).toLowerCase(Locale.ROOT))
        .toList();
  }

  static String unquoted(Token token) {
    String text = token.getText();
    if (token.getType() != TSqlLexer.STRING
        && token.getType() != TSqlLexer.BRACKETED
        && token.getType() != TSqlLexer.DOUBLE_QUOTED) {
      return text;
    }
    String closer = text.substring(text.length() - 1);
    int start = Character.isLetter(text.charAt(0)) ? 2 : 1;
    return text.substring(start, text.length() - 1).replace(closer + closer, closer);
  }

  static Name name(ParserRuleContext identifier) {
    return new Name(unquoted(identifier.start));
  }

  static List<Name> names(List<IdContext> identifiers) {
    return identifiers.stream().map(Batch::name).toList();
  }

  static List<Name> names(@Nullable NamesContext list) {
    return list == null ? List.of() : names(list.id());
  }

  ObjectName objectName(ParserRuleContext dotted) {
    List<Name> parts = new ArrayList<>(dotted.getChildCount());
    boolean afterDot = false;
    for (ParseTree child : dotted.children) {
      if (child instanceof IdContext identifier) {
        parts.add(name(identifier));
      } else if (afterDot && child.getText().equals(".")) {
        parts.add(new Name(""));
      }
      afterDot = !(child instanceof IdContext);
    }
    return new ObjectName(parts, span(dotted));
  }

  ObjectName variableName(TerminalNode variable) {
    return new ObjectName(List.of(new Name(variable.getText())), span(variable.getSymbol()));
  }
}
