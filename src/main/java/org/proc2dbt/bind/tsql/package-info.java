/** T-SQL's meaning: its names, types, conversions, functions and statements. */
@NullMarked
package org.proc2dbt.bind.tsql;

import org.jspecify.annotations.NullMarked;
