{# Null where the number does not fit. The legacy tinyint runs from 0 to 255. #}
{% macro try_number(number, type) -%}
    {%- if type == 'tinyint' -%}
        cast(try_cast({{ number }} as utinyint) as smallint)
    {%- else -%}
        try_cast({{ number }} as {{ warehouse_type(type) }})
    {%- endif -%}
{%- endmacro %}
