/** What the user chooses: on the command line, or in {@code proc2dbt.yml}. */
@NullMarked
package org.proc2dbt.settings;

import org.jspecify.annotations.NullMarked;
