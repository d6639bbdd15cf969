/** Text to syntax trees, by the grammars in {@code grammar/}. */
@NullMarked
package org.proc2dbt.parse;

import org.jspecify.annotations.NullMarked;
