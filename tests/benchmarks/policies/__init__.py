"""What each policy, and three alternatives from other libraries, sends and costs on the wire."""
