/** What the input defines: tables, views, routines, types, sequences and synonyms, by name. */
@NullMarked
package org.proc2dbt.catalog;

import org.jspecify.annotations.NullMarked;
