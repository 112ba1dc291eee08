"""What sets users and ratings apart: influence, features and bursts."""
