{# Text for a column of limited length. Only blanks may be cut off. #}
{% macro fit_text(text, length, subject='a conversion') -%}
    case
        when length(rtrim({{ text }}, ' ')) > {{ length }}
            then {{ guard('a value for ' ~ subject ~ ' is longer than ' ~ length ~ ' characters') }}
        else left({{ text }}, {{ length }})
    end
{%- endmacro %}
