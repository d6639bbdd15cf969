{# A table's columns by their lower-case names, asked for once in each model. None if there is no such table. #}
{% macro columns_of(table) %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set known = model.setdefault('columns_of_legacy_tables', {}) %}
    {% if table | string not in known %}
        {% set columns = {} %}
        {% for column in adapter.get_columns_in_relation(table) %}
            {% do columns.update({column.name | lower: column}) %}
        {% endfor %}
        {% do known.update({table | string: columns}) %}
    {% endif %}
    {{ return(known[table | string]) }}
{% endmacro %}
