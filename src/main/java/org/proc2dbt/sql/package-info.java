/**
 * The typed, SQL-shaped tree that every stage after binding works on. It knows no dialect: an
 * operator means exactly what {@link org.proc2dbt.sql.Fn} says, and text compares by code point.
 */
@NullMarked
package org.proc2dbt.sql;

import org.jspecify.annotations.NullMarked;
