{# The vars that stand for parameters. Any other with two underscores in its name stops the build. #}
{% macro known_vars() %}
    {{ return([
<#list vars as var>
        [=var.string],
</#list>
    ]) }}
{% endmacro %}
