# A LiteLLM proxy with the guard on every request. Its scripted model always says 99.9, so that answer is blocked
# unless the conversation gives the figure.
#
#   export LITELLM_MASTER_KEY=sk-$(openssl rand -hex 16) LITELLM_LOCAL_MODEL_COST_MAP=True
#   litellm --config examples/frameworks/litellm_proxy.yaml --host 127.0.0.1 &
#   curl 127.0.0.1:4000/chat/completions -H "Authorization: Bearer $LITELLM_MASTER_KEY" --json \
#     '{"model": "scripted", "messages": [{"role": "user", "content": "We have 12.5 tonnes of flour. How much?"}]}'

model_list:
  - model_name: scripted
    litellm_params:
      model: openai/scripted
      api_key: none
      mock_response: We hold 99.9 tonnes of flour.  # remove this line and name a real model

guardrails:
  - guardrail_name: groundwire
    litellm_params:
      guardrail: groundwire.adapters.litellm.Guardrail
      mode: post_call
      default_on: true
      # policy: groundwire.toml

litellm_settings:
  telemetry: false
