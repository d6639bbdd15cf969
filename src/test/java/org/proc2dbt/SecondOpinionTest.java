package org.proc2dbt;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.Collectors;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.util.TablesNamesFinder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.proc2dbt.parse.tsql.TSqlReader;
import org.proc2dbt.source.SourceFile;
import org.proc2dbt.syntax.QuerySyntax;
import org.proc2dbt.syntax.Statement;
import org.proc2dbt.syntax.TableSource;
import org.proc2dbt.syntax.Walk;

/** JSqlParser and our grammar must find the same tables and clauses in a query. */
class SecondOpinionTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a, b c, d AS e FROM s.t x JOIN u ON x.a = u.a LEFT JOIN v w ON w.a = u.a WHERE a > 1",
        "SELECT DISTINCT TOP 5 a FROM t WITH (NOLOCK) GROUP BY a, b HAVING COUNT(*) > 1",
        "SELECT (SELECT MAX(a) FROM u), CASE WHEN a IN (SELECT a FROM v) THEN 1 END FROM t, w",
        "SELECT * FROM (SELECT a FROM t UNION ALL SELECT a FROM u) d CROSS APPLY (SELECT 1 n FROM v) e",
        "SELECT SUM(a) OVER (PARTITION BY b ORDER BY c), -a * b + c FROM t WHERE NOT EXISTS (SELECT 1 FROM u)"
      })
  void agrees(String sql) throws JSQLParserException {
    PlainSelect theirs = (PlainSelect) CCJSqlParserUtil.parse(sql);
    Statement statement = TSqlReader.read(new SourceFile("query.sql", sql)).statements().get(0);
    QuerySyntax.Select ours = ((Statement.Select) statement).query().firstSelect();

    assertEquals(
        TablesNamesFinder.findTables(sql),
        Walk.find(statement, TableSource.Named.class).stream()
            .map(table -> table.name().toString())
            .collect(Collectors.toSet()));
    assertEquals(theirs.getSelectItems().size(), ours.items().size());
    assertEquals(theirs.getDistinct() != null, ours.distinct());
    assertEquals(theirs.getWhere() != null, ours.where() != null);
    assertEquals(theirs.getHaving() != null, ours.having() != null);
  }
}
