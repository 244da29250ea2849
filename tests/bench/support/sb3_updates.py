"""Prints the gradient updates that Stable-Baselines3 makes in a second of CPU time, on one thread.

    sb3_updates.py dqn|ddpg INPUTS ACTIONS BATCH WIDTH...
"""
import os
import sys
import time

os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.logger import Logger

TRANSITIONS = 5000


def main():
    method = sys.argv[1]
    inputs, actions, batch, *hidden = map(int, sys.argv[2:])
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    task = gymnasium.Env()
    task.observation_space = gymnasium.spaces.Box(-1, 1, (inputs,), np.float32)
    task.action_space = (gymnasium.spaces.Discrete(actions) if method == "dqn"
                         else gymnasium.spaces.Box(-1, 1, (actions,), np.float32))
    learner = {"dqn": sb3.DQN, "ddpg": sb3.DDPG}[method](
        "MlpPolicy", task, buffer_size=TRANSITIONS, policy_kwargs={"net_arch": hidden}, device="cpu", seed=1)
    learner.set_logger(Logger(None, []))
    random = np.random.default_rng(1)
    for _ in range(TRANSITIONS):
        before, after = random.uniform(-1, 1, (2, 1, inputs))
        learner.replay_buffer.add(before, after, np.array([task.action_space.sample()]), random.uniform(-1, 1, 1),
                                  np.zeros(1), [{}])

    learner.train(gradient_steps=20, batch_size=batch)
    updates, began = 0, time.process_time()
    while time.process_time() - began < 1.5:
        learner.train(gradient_steps=50, batch_size=batch)
        updates += 50
    print(updates / (time.process_time() - began))


main()
