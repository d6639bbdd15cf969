/**
 * The public API: {@link org.proc2dbt.Proc2Dbt} runs the stages, each of which is a package here.
 */
@NullMarked
package org.proc2dbt;

import org.jspecify.annotations.NullMarked;
