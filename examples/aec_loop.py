"""The plain PettingZoo loop: one deal of random legal play."""

import shengji_env

env = shengji_env.env(render_mode="ansi")
env.reset(seed=1)
for number, agent in enumerate(env.possible_agents):
    env.action_space(agent).seed(number)  # reset seeds the cards, and each space its own samples
rewards = {}
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        rewards[agent] = round(reward, 2)
        env.step(None)
    else:
        env.step(env.action_space(agent).sample(observation["action_mask"]))
print(env.render())
print(rewards)
