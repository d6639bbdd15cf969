/** What the tests share: a converted project, and real dbt on DuckDB to build it with. */
@NullMarked
package org.proc2dbt.testing;

import org.jspecify.annotations.NullMarked;
