/** The first stage: input files, places in them, and what we say about those places. */
@NullMarked
package org.proc2dbt.source;

import org.jspecify.annotations.NullMarked;
