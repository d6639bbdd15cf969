/**
 * Runs the operations symbolically. Each write makes a new version of a table or variable, and what
 * is left is a graph of queries with no statements in it.
 */
@NullMarked
package org.proc2dbt.flow;

import org.jspecify.annotations.NullMarked;
