{# The incremental strategy 'replace': the model gives all of the table's new rows. #}
{% macro get_incremental_replace_sql(arguments) %}
    delete from {{ arguments['target_relation'] }};
    {{ get_incremental_append_sql(arguments) }}
{% endmacro %}
