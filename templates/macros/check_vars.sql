{# A misspelled or outdated name must not leave a parameter at its default. #}
{% macro check_vars() %}
    {% if execute %}
        {% for name in invocation_args_dict.get('vars') or {} if '__' in name and name not in known_vars() %}
            {% do exceptions.raise_compiler_error(
                'proc2dbt guard: the var ' ~ name ~ ' is no parameter of this project. dbt_project.yml lists them.'
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
