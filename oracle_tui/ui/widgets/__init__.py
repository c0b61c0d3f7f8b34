"""What several screens share: styled text (`labels`), the list, the top line and the footer."""
