/**
 * What a conversion tells people and tools: the JSON report, the summary and the reference tables.
 */
@NullMarked
package org.proc2dbt.report;

import org.jspecify.annotations.NullMarked;
