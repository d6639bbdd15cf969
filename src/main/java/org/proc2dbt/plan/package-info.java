/**
 * Decides what runs and in which order, and cuts the graphs into named dbt models with their tests.
 */
@NullMarked
package org.proc2dbt.plan;

import org.jspecify.annotations.NullMarked;
