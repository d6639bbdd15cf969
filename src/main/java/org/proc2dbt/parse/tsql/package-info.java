/** Reads T-SQL: SQLCMD lines, tokens, batches, and then the tree of each statement. */
@NullMarked
package org.proc2dbt.parse.tsql;

import org.jspecify.annotations.NullMarked;
