"""The client, put together from its operations."""

from forecast_ledger.client.operations.listing import Listing
from forecast_ledger.client.operations.proving import Proving
from forecast_ledger.client.operations.recording import Recording
from forecast_ledger.client.operations.results import Results


class Client(Recording, Listing, Results, Proving):
    """A connection to a ledger. It may be shared between threads.

    client = Client()  # LEDGER_URL and LEDGER_KEY
    rows = [{"event": e.id, "probability": predict(e)} for e in client.owed("rain", "emos")]
    client.submit_forecasts("rain", rows, model_version="1.4", data_version="ens-0630")
    print(client.leaderboard("rain"))
    """
