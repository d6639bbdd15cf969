{% macro needs_ddl() -%}
    {{ guard('this conversion depends on the DDL of a table that the input lacks. Convert again with --catalog.') }}
{%- endmacro %}
