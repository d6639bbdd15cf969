/**
 * Resolves names and types. What leaves this stage is a list of operations that knows no dialect.
 */
@NullMarked
package org.proc2dbt.bind;

import org.jspecify.annotations.NullMarked;
