version: v2
lint:
  use:
    - STANDARD
  # Many methods answer with the same Receipt or DebateView, as they do in JSON.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
